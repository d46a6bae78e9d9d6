<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-paraver-trace">
    <comment>Paraver trace</comment>
    <icon name="weft"/>
    <glob pattern="*.prv"/>
    <glob pattern="*.prv.gz"/>
    <magic><match type="string" offset="0" value="#Paraver"/></magic>
  </mime-type>
  <mime-type type="application/x-otf2">
    <comment>OTF2 trace</comment>
    <icon name="weft"/>
    <glob pattern="*.otf2"/>
  </mime-type>
  <mime-type type="application/x-cubex">
    <comment>Cube profile</comment>
    <icon name="weft"/>
    <glob pattern="*.cubex"/>
  </mime-type>
  <mime-type type="application/x-weft-store">
    <comment>Weft trace store</comment>
    <icon name="weft"/>
    <glob pattern="*.weft"/>
  </mime-type>
  <mime-type type="application/x-weft-workspace">
    <comment>Weft workspace</comment>
    <icon name="weft"/>
    <glob pattern="*.weftspace"/>
  </mime-type>
</mime-info>

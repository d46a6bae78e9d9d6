<?xml version="1.0" encoding="UTF-8"?>
<config>
  <cutter>
    <tasks>1-2</tasks>
    <by_time>1</by_time>
    <minimum_time>200</minimum_time>
    <maximum_time>850</maximum_time>
    <original_time>0</original_time>
    <break_states>1</break_states>
    <keep_events>0</keep_events>
  </cutter>
  <filter>
    <discard_communications>0</discard_communications>
    <states>Calculant,Enviant més<min_state_time>10</min_state_time></states>
    <types use="keep">
      <type>50000001-50000005</type>
      <type>60000019<value>0</value></type>
    </types>
    <comms>8</comms>
  </filter>
</config>

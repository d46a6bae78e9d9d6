<?xml version="1.0"?>
<!-- This file has never been run with Extrae. If yours refuses it, start from the MPI example that comes with it. -->
<trace enabled="yes" home="$EXTRAE_HOME$" initial-mode="detail" type="paraver">
  <mpi enabled="yes">
    <counters enabled="no" />
  </mpi>
  <callers enabled="yes">
    <mpi enabled="yes">1-3</mpi>
  </callers>
  <counters enabled="no" />
  <buffer enabled="yes">
    <size enabled="yes">500000</size>
    <circular enabled="no" />
  </buffer>
  <!-- The Makefile runs mpi2prv. -->
  <merge enabled="no" />
</trace>

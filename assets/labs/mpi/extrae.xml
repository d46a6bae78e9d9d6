<?xml version="1.0"?>
<trace enabled="yes" home="$EXTRAE_HOME$" initial-mode="detail" type="paraver">
  <mpi enabled="yes">
    <counters enabled="no" />
  </mpi>
  <!-- For a program with threads; turn pthread on if it makes its own. Without the locks, waiting for one would look like work. -->
  <openmp enabled="yes" ompt="no">
    <locks enabled="yes" />
    <counters enabled="no" />
  </openmp>
  <pthread enabled="no">
    <locks enabled="yes" />
    <counters enabled="no" />
  </pthread>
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

# make                                    builds the program
# make run RANKS=8                        runs it
# make trace EXTRAE_HOME=/path/to/extrae  records program.prv; this has never been run (see extrae.xml)

MPICC ?= mpicc
MPIRUN ?= mpirun
CFLAGS ?= -O2 -g -Wall -Wextra
RANKS ?= 16
SIZE ?= 1200

program: program.c
	$(MPICC) $(CFLAGS) -o $@ $<

run: program
	$(MPIRUN) -np $(RANKS) ./program $(SIZE)

trace: program extrae.xml
	@test -f "$(EXTRAE_HOME)/lib/libmpitrace.so" || { echo "set EXTRAE_HOME to the folder that holds lib/libmpitrace.so"; exit 1; }
	$(MPIRUN) -np $(RANKS) env EXTRAE_CONFIG_FILE=extrae.xml LD_PRELOAD="$(EXTRAE_HOME)/lib/libmpitrace.so" ./program $(SIZE)
	"$(EXTRAE_HOME)/bin/mpi2prv" -f TRACE.mpits -e ./program -o program.prv

clean:
	rm -rf program TRACE.mpits TRACE.sym TRACE.spawn set-0

.PHONY: run trace clean

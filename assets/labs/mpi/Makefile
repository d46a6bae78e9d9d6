# make                                    builds the program
# make run RANKS=8                        runs it
# make trace                              records it with EZTrace, into run-1, and the next time into run-2
# make trace EXTRAE_HOME=/path/to/extrae  records it with Extrae
# Add SOURCE=program.f90 for Fortran.

SOURCE ?= program.c
RANKS ?= 4
SIZE ?= 1200
MPICC ?= mpicc
MPIFC ?= mpif90
MPIRUN ?= mpirun
CFLAGS ?= -O2 -g -Wall -Wextra
FFLAGS ?= -O2 -g

IS_FORTRAN = $(filter %.f90,$(SOURCE))
EXTRAE = $(EXTRAE_HOME)/lib/libmpitrace$(if $(IS_FORTRAN),f).so
# Unless Extrae waits for MPI_Init to start it, it leaves out MPI_Finalize, and mpirun reports a failure.
EXTRAE_SETTINGS = EXTRAE_CONFIG_FILE=../extrae.xml EXTRAE_SKIP_AUTO_LIBRARY_INITIALIZE=1
RUN := $(shell n=1; while test -e run-$$n; do n=$$((n + 1)); done; echo run-$$n)
# A laptop may have fewer cores than ranks.
export OMPI_MCA_rmaps_base_oversubscribe = 1
export PRTE_MCA_rmaps_default_mapping_policy = :oversubscribe

# It is built each time, since SOURCE may be another. Extrae finds the names of functions only at fixed addresses.
program:
	$(if $(IS_FORTRAN),$(MPIFC) $(FFLAGS),$(MPICC) $(CFLAGS)) $(if $(EXTRAE_HOME),-no-pie) -o $@ $(SOURCE)

run: program
	$(MPIRUN) -np $(RANKS) ./program $(SIZE)

trace: program
	rm -rf $(RUN).partial && mkdir $(RUN).partial
ifdef EXTRAE_HOME
	@test -f "$(EXTRAE)" || { echo "there is no $(EXTRAE); set EXTRAE_HOME to Extrae's folder"; exit 1; }
	cd $(RUN).partial && $(MPIRUN) -np $(RANKS) env $(EXTRAE_SETTINGS) LD_PRELOAD="$(EXTRAE)" ../program $(SIZE)
	cd $(RUN).partial && mkdir program_trace && "$(EXTRAE_HOME)/bin/mpi2prv" -f TRACE.mpits -e ../program -o program_trace/$(RUN).prv
	@test -s $(RUN).partial/program_trace/$(RUN).prv || { echo "Extrae has written no trace; its messages above say why"; exit 1; }
else
	cd $(RUN).partial && $(MPIRUN) -np $(RANKS) eztrace -t openmpi ../program $(SIZE)
endif
	mv $(RUN).partial/program_trace $(RUN)
	@echo "Open the trace with: weft $(RUN)"
	@rm -rf $(RUN).partial

clean:
	rm -rf program run-*.partial

.PHONY: program run trace clean

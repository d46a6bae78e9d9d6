/* Rank 0 writes a checkpoint in every step. The fix writes only the last. */
#include <mpi.h>
#include "common.h"

#include <stdio.h>
#include <unistd.h>

static char state[48 << 20];

int main(int argc, char **argv) {
  start(&argc, &argv);
  memset(state, 1, sizeof state);
  for (int step = 0; step < 20; step++) {
    work(15);
    if (rank == 0 && (!IS_FIXED || step == 19)) {
      char name[32];
      sprintf(name, "state.%d", step);
      FILE *file = fopen(name, "w");
      if (!file || fwrite(state, sizeof state, 1, file) != 1 || fclose(file)) MPI_Abort(WORLD, 1);
    }
    MPI_Barrier(WORLD);
  }
  return finish();
}

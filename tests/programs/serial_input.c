/* Rank 0 generates all of the input and scatters it. In the fix, each rank generates its own part. */
#include <mpi.h>
#include "common.h"

int main(int argc, char **argv) {
  start(&argc, &argv);
  double all[64] = {0}, own = 0, sum;
  if (IS_FIXED) {
    work(600.0 / ranks);
  } else {
    if (rank == 0) work(600);
    MPI_Scatter(all, 1, MPI_DOUBLE, &own, 1, MPI_DOUBLE, 0, WORLD);
  }
  for (int step = 0; step < 10; step++) {
    work(40);
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  }
  return finish();
}

/* Rank 0 prepares and sends each rank's task in turn, and collects the results. In the fix, each prepares its own. */
#include <mpi.h>
#include "common.h"

int main(int argc, char **argv) {
  start(&argc, &argv);
  double task = 0, result = 0, sum;
  for (int round = 0; round < 8; round++) {
    if (IS_FIXED) {
      MPI_Bcast(&task, 1, MPI_DOUBLE, 0, WORLD);
      work(20.0 * (ranks - 1) / ranks);
    } else if (rank == 0) {
      for (int worker = 1; worker < ranks; worker++) {
        work(20);
        MPI_Send(&task, 1, MPI_DOUBLE, worker, 0, WORLD);
      }
    } else {
      MPI_Recv(&task, 1, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    if (rank > 0) work(30);
    if (IS_FIXED) {
      MPI_Reduce(&result, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, WORLD);
    } else if (rank == 0) {
      for (int worker = 1; worker < ranks; worker++) MPI_Recv(&result, 1, MPI_DOUBLE, worker, 1, WORLD, MPI_STATUS_IGNORE);
    } else {
      MPI_Send(&result, 1, MPI_DOUBLE, 0, 1, WORLD);
    }
  }
  return finish();
}

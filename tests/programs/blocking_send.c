/* A large MPI_Send waits until its partner has finished computing. The fix sends with MPI_Isend. */
#include <mpi.h>
#include "common.h"

static double block[1 << 14];

int main(int argc, char **argv) {
  start(&argc, &argv);
  for (int step = 0; step < 10; step++) {
    MPI_Request request;
    if (rank % 2) {
      work(50);
      MPI_Recv(block, 1 << 14, MPI_DOUBLE, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (IS_FIXED) {
      MPI_Isend(block, 1 << 14, MPI_DOUBLE, rank + 1, 0, WORLD, &request);
      work(50);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
      MPI_Send(block, 1 << 14, MPI_DOUBLE, rank + 1, 0, WORLD);
      work(50);
    }
    MPI_Barrier(WORLD);
  }
  return finish();
}

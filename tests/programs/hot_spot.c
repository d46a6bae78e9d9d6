/* A hot spot moves from rank to rank of a ring that polls for its halos. The fix spreads the hot cells over all ranks. */
#include <mpi.h>
#include "common.h"

int main(int argc, char **argv) {
  start(&argc, &argv);
  double edge = 0, halos[2];
  int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  for (int step = 0; step < 40; step++) {
    work(10 + (IS_FIXED ? 20.0 / ranks : step * ranks / 40 == rank ? 20 : 0));
    MPI_Request requests[4];
    MPI_Irecv(halos, 1, MPI_DOUBLE, left, 0, WORLD, requests);
    MPI_Irecv(halos + 1, 1, MPI_DOUBLE, right, 1, WORLD, requests + 1);
    MPI_Isend(&edge, 1, MPI_DOUBLE, right, 0, WORLD, requests + 2);
    MPI_Isend(&edge, 1, MPI_DOUBLE, left, 1, WORLD, requests + 3);
    for (int done = 0; !done;) MPI_Testall(4, requests, &done, MPI_STATUSES_IGNORE);
  }
  return finish();
}

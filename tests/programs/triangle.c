/* Row i of a triangular matrix costs i, and each rank has one block of rows. The fix deals the rows out in turn. */
#include <mpi.h>
#include "common.h"

int main(int argc, char **argv) {
  start(&argc, &argv);
  int rows = 64, counts[64], places[64], sent[64] = {0}, received[64];
  for (int other = 0; other < ranks; other++) counts[other] = 1, places[other] = other;
  for (int step = 0; step < 10; step++) {
    double cost = 0;
    for (int row = 0; row < rows; row++)
      if ((IS_FIXED ? row % ranks : row * ranks / rows) == rank) cost += row * 0.1;
    work(cost);
    MPI_Alltoallv(sent, counts, places, MPI_INT, received, counts, places, MPI_INT, WORLD);
  }
  return finish();
}

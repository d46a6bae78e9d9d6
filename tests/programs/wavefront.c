/* Each rank sweeps its whole block before the next can start. The fix passes it on in 20 strips. */
#include <mpi.h>
#include "common.h"

int main(int argc, char **argv) {
  start(&argc, &argv);
  int strips = IS_FIXED ? 20 : 1;
  double edge[100] = {0};
  for (int sweep = 0; sweep < 3; sweep++) {
    for (int strip = 0; strip < strips; strip++) {
      if (rank > 0) MPI_Recv(edge, 100 / strips, MPI_DOUBLE, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
      work(100.0 / strips);
      if (rank < ranks - 1) MPI_Send(edge, 100 / strips, MPI_DOUBLE, rank + 1, 0, WORLD);
    }
    MPI_Barrier(WORLD);
  }
  return finish();
}

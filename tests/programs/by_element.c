/* Two ranks swap a column one number at a time. The fix swaps it in one message. */
#include <mpi.h>
#include "common.h"

#define LENGTH 20000
static double column[LENGTH];

int main(int argc, char **argv) {
  start(&argc, &argv);
  int count = IS_FIXED ? LENGTH : 1, other = rank ^ 1;
  for (int step = 0; step < 10; step++) {
    work(20);
    for (int place = 0; place < LENGTH; place += count) {
      if (rank % 2) MPI_Recv(column + place, count, MPI_DOUBLE, other, 0, WORLD, MPI_STATUS_IGNORE);
      MPI_Send(column + place, count, MPI_DOUBLE, other, 0, WORLD);
      if (rank % 2 == 0) MPI_Recv(column + place, count, MPI_DOUBLE, other, 0, WORLD, MPI_STATUS_IGNORE);
    }
  }
  return finish();
}

/* An OpenMP loop whose iterations grow is split into equal blocks. The fix hands them out one at a time. */
#include <omp.h>
#include "common.h"

int main(int argc, char **argv) {
  omp_set_schedule(IS_FIXED ? omp_sched_dynamic : omp_sched_static, IS_FIXED ? 1 : 0);
  for (int step = 0; step < 5; step++) {
#pragma omp parallel for schedule(runtime) num_threads(4)
    for (int row = 40; row > 0; row--) work(row * 0.5);
  }
  return 0;
}

/* Each program has one textbook problem, and runs without it when it is given the argument "fixed". */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define IS_FIXED (argc > 1 && strcmp(argv[1], "fixed") == 0)

/* Sleeping stands in for computing, so that more ranks than cores keep their planned timing. */
static inline void work(double ms) {
  struct timespec left = {(time_t)(ms / 1e3), (long)(ms * 1e6) % 1000000000L};
  while (nanosleep(&left, &left)) {}
}

#ifdef MPI_VERSION
#define WORLD MPI_COMM_WORLD
static int rank, ranks;

static inline void start(int *argc, char ***argv) {
  MPI_Init(argc, argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  MPI_Barrier(WORLD);
}

static inline int finish(void) {
  MPI_Barrier(WORLD);
  return MPI_Finalize();
}
#endif

/* Multiplies two square matrices, C = A B.    mpirun -np RANKS ./program [SIZE] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { TAG_B = 1, TAG_A, TAG_C };

static double *new_matrix(int rows, int columns) {
  double *matrix = calloc((size_t)rows * columns + 1, sizeof *matrix);
  if (!matrix) {
    fprintf(stderr, "out of memory\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return matrix;
}

static void multiply(const double *a, const double *b, double *c, int rows, int n) {
  for (int i = 0; i < rows; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

/* C x equals A (B x), exactly, since all the numbers are small and whole. */
static int is_right(const double *a, const double *b, const double *c, int n) {
  double *bx = new_matrix(1, n);
  int right = 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) bx[i] += b[i * n + j] * (j + 1);
  for (int i = 0; i < n; i++) {
    double difference = 0;
    for (int j = 0; j < n; j++) difference += c[i * n + j] * (j + 1) - a[i * n + j] * bx[j];
    right &= difference == 0;
  }
  free(bx);
  return right;
}

static int first_row(int rank, int ranks, int n) { return (int)((long long)(rank - 1) * n / (ranks - 1)); }

int main(int argc, char **argv) {
  int rank, ranks, right = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int n = argc > 1 ? atoi(argv[1]) : 1200;
  if (ranks < 2 || n < 1 || n > 20000) {
    if (rank == 0) fprintf(stderr, "give at least 2 ranks, and a size from 1 to 20000\n");
    MPI_Finalize();
    return 2;
  }

  int rows = rank == 0 ? n : first_row(rank + 1, ranks, n) - first_row(rank, ranks, n);
  double *a = new_matrix(rows, n), *b = new_matrix(n, n), *c = new_matrix(rows, n);
  if (rank == 0) {
    for (int i = 0; i < n * n; i++) {
      a[i] = rand() % 10;
      b[i] = rand() % 10;
    }
    double start = MPI_Wtime();
    for (int other = 1; other < ranks; other++) {
      for (int i = 0; i < n; i++) MPI_Send(&b[i * n], n, MPI_DOUBLE, other, TAG_B, MPI_COMM_WORLD);
      for (int i = first_row(other, ranks, n); i < first_row(other + 1, ranks, n); i++)
        MPI_Send(&a[i * n], n, MPI_DOUBLE, other, TAG_A, MPI_COMM_WORLD);
    }
    for (int other = 1; other < ranks; other++)
      for (int i = first_row(other, ranks, n); i < first_row(other + 1, ranks, n); i++)
        MPI_Recv(&c[i * n], n, MPI_DOUBLE, other, TAG_C, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double seconds = MPI_Wtime() - start;
    right = is_right(a, b, c, n);
    printf("%d x %d on %d ranks: %.3f s, and the product is %s\n", n, n, ranks, seconds, right ? "right" : "WRONG");
  } else {
    for (int i = 0; i < n; i++) MPI_Recv(&b[i * n], n, MPI_DOUBLE, 0, TAG_B, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < rows; i++) MPI_Recv(&a[i * n], n, MPI_DOUBLE, 0, TAG_A, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    multiply(a, b, c, rows, n);
    for (int i = 0; i < rows; i++) MPI_Ssend(&c[i * n], n, MPI_DOUBLE, 0, TAG_C, MPI_COMM_WORLD);
  }

  MPI_Barrier(MPI_COMM_WORLD);
  free(a);
  free(b);
  free(c);
  MPI_Finalize();
  return !right;
}

/* Four threads hold one mutex while they compute. In the fix, they hold it only to add the result. */
#include <pthread.h>
#include "common.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int is_fixed, total;

static void *worker(void *unused) {
  for (int item = 0; item < 20; item++) {
    work(is_fixed ? 12 : 2);
    pthread_mutex_lock(&mutex);
    if (!is_fixed) work(10);
    total++;
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

int main(int argc, char **argv) {
  pthread_t threads[4];
  is_fixed = IS_FIXED;
  for (int thread = 0; thread < 4; thread++) pthread_create(threads + thread, NULL, worker, NULL);
  for (int thread = 0; thread < 4; thread++) pthread_join(threads[thread], NULL);
  return total != 80;
}

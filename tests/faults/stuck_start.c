// Preloaded, it makes MPI_Init wait for ever, as Open MPI's can once its launcher is killed.
#include <stdio.h>
#include <unistd.h>

int MPI_Init(void) {
  fputs("waiting in MPI_Init\n", stderr);
  for (;;) {
    pause();
  }
}

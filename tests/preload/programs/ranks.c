/* Each rank works for 200 ms. */
#include "host.h"
#include <mpi.h>
BURNER(hot)
int main(int argc, char **argv)
{
    int rank = 0;
    int sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hot(200);
    MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        SHOW(sum);
    return MPI_Finalize();
}

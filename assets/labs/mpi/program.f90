! Multiplies two square matrices, C = A B.    mpirun -np RANKS ./program [SIZE]
! Fortran stores columns together, so this shares out the columns of B and C, where program.c shares out rows.
program product
  use mpi
  implicit none
  integer, parameter :: tag_a = 1, tag_b = 2, tag_c = 3
  double precision, allocatable :: a(:, :), b(:, :), c(:, :), x(:)
  double precision :: seconds
  character(16) :: argument
  integer :: rank, ranks, n, columns, other, i, j, k, error
  logical :: right = .true.

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  n = 1200
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *, iostat=error) n
    if (error /= 0) n = 0
  end if
  if (ranks < 2 .or. n < 1 .or. n > 20000) then
    if (rank == 0) print '(a)', 'give at least 2 ranks, and a size from 1 to 20000'
    call MPI_Finalize(error)
    stop 2
  end if

  columns = n
  if (rank > 0) columns = first_column(rank + 1) - first_column(rank)
  allocate (a(n, n), b(n, columns), c(n, columns))
  c = 0
  if (rank == 0) then
    call random_number(a)
    call random_number(b)
    a = aint(10 * a)
    b = aint(10 * b)
    seconds = MPI_Wtime()
    do other = 1, ranks - 1
      do j = 1, n
        call MPI_Send(a(:, j), n, MPI_DOUBLE_PRECISION, other, tag_a, MPI_COMM_WORLD, error)
      end do
      do j = first_column(other), first_column(other + 1) - 1
        call MPI_Send(b(:, j), n, MPI_DOUBLE_PRECISION, other, tag_b, MPI_COMM_WORLD, error)
      end do
    end do
    do other = 1, ranks - 1
      do j = first_column(other), first_column(other + 1) - 1
        call MPI_Recv(c(:, j), n, MPI_DOUBLE_PRECISION, other, tag_c, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
      end do
    end do
    seconds = MPI_Wtime() - seconds
    ! C x equals A (B x), exactly, since all the numbers are small and whole.
    x = [(dble(i), i=1, n)]
    right = all(matmul(c, x) == matmul(a, matmul(b, x)))
    print '(i0, a, i0, a, i0, a, f0.3, 2a)', n, ' x ', n, ' on ', ranks, ' ranks: ', seconds, ' s, and the product is ', &
      merge('right', 'WRONG', right)
  else
    do j = 1, n
      call MPI_Recv(a(:, j), n, MPI_DOUBLE_PRECISION, 0, tag_a, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
    do j = 1, columns
      call MPI_Recv(b(:, j), n, MPI_DOUBLE_PRECISION, 0, tag_b, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
    do j = 1, columns
      do k = 1, n
        c(:, j) = c(:, j) + a(:, k) * b(k, j)
      end do
    end do
    do j = 1, columns
      call MPI_Ssend(c(:, j), n, MPI_DOUBLE_PRECISION, 0, tag_c, MPI_COMM_WORLD, error)
    end do
  end if

  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
  if (.not. right) stop 1

contains

  integer function first_column(worker)
    integer, intent(in) :: worker
    first_column = int(int(worker - 1, 8) * n / (ranks - 1)) + 1
  end function

end program

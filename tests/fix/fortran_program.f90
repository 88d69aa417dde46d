! Plans for each column, through FFTW's old interface, in both precisions.
program columns
  implicit none
  integer, parameter :: n = 16, forward = -1, estimate = 64
  complex(8) :: wide(n, 10)
  complex(4) :: narrow(n, 10)
  integer(8) :: plan
  integer :: j
  do j = 1, 10
    wide(:, j) = j
    narrow(:, j) = 2 * j
    call dfftw_plan_dft_1d(plan, n, wide(1, j), wide(1, j), forward, estimate)
    call dfftw_execute(plan)
    call dfftw_destroy_plan(plan)
    call sfftw_plan_dft(plan, 1, [n], narrow(1, j), narrow(1, j), forward, estimate)
    call sfftw_execute(plan)
    call sfftw_destroy_plan(plan)
  end do
  print *, nint(real(wide(1, :))), nint(real(narrow(1, :)))
end program

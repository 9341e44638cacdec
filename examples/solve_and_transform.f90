! Solves a sparse system, meets a singular one, and finds the pitch of a signal.
program solve_and_transform
  use, intrinsic :: iso_fortran_env, only: real64
  use yoke
  implicit none
  type(yoke_context) :: context
  type(yoke_solver) :: solver
  type(yoke_fft_plan) :: plan
  integer :: starts(3) = [1, 3, 4], columns(3) = [1, 2, 1]
  real(real64) :: values(3) = [4, 1, 2], x(2) = [6, 2]  ! [4 1; 2 0], by rows
  real(real64) :: signal(6) = [2, -1, -1, 2, -1, -1]
  complex(real64) :: bins(0:3)

  call check(yoke_context_create(context))
  call check(yoke_factor(context, solver, starts, columns, values, YOKE_BY_ROWS))
  call check(yoke_solve(solver, x))
  print '(a, 2f4.1)', 'x =', x  ! x = 1.0 2.0

  values(2) = 0
  if (yoke_refactor(solver, starts, columns, values) == YOKE_ERROR_SINGULAR) print '(a)', 'singular'
  call yoke_destroy(solver)

  call check(yoke_fft_plan_create(plan, YOKE_FFT_REAL_FORWARD, shape(signal)))
  call check(yoke_fft(context, plan, signal, bins))
  print '(a, f4.1)', 'bin 2 =', real(bins(2))  ! bin 2 = 6.0
  call yoke_destroy(plan)
  call yoke_destroy(context)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= YOKE_OK) error stop yoke_last_error()
  end subroutine
end program

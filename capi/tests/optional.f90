! Optional arguments that are absent in the caller and are passed on. Run it under valgrind, which
! sees a read of their undefined descriptors even when that happens not to crash.
program optional
  use ferrokern
  implicit none
  real :: d(2, 2), batch(2, 2, 1)

  d = reshape([7, 1, 2, 7], [2, 2])
  batch(:, :, 1) = d
  call solve(d)
  call solve_batch(batch)
  if (any(nint(d) /= reshape([0, 1, 2, 0], [2, 2])) .or. any(nint(batch(:, :, 1)) /= nint(d))) error stop 'wrong distances'

contains

  subroutine solve(d, next, statuses, context, stat, errmsg, ran_on, progress)
    real, intent(inout) :: d(:, :)
    integer, intent(inout), optional :: next(:, :), statuses(:), stat, ran_on
    type(fk_context), intent(in), optional :: context
    character(*), intent(inout), optional :: errmsg
    procedure(fk_progress), optional :: progress

    call fk_floyd_warshall(d, next, statuses, context, stat, errmsg, ran_on, progress)
  end subroutine

  subroutine solve_batch(d, next)
    real, intent(inout) :: d(:, :, :)
    integer, intent(inout), optional :: next(:, :, :)
    type(fk_device_array) :: on_device
    integer :: stat

    call fk_floyd_warshall(d, next)
    call fk_floyd_warshall(on_device, next, stat=stat)
    if (stat /= FK_INVALID_INPUT) error stop 'an empty device array was solved'
  end subroutine

end program

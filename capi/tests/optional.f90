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
  call query()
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

  subroutine query(sources, targets, limit, along, sums, demand, no_through, arcs)
    integer, intent(in), optional :: sources(:), targets(:), no_through(:)
    double precision, intent(in), optional :: limit, along(:, :), demand(:, :)
    double precision, intent(inout), optional :: sums(:, :, :)
    integer, allocatable, intent(out), optional :: arcs(:)
    type(fk_network) :: network
    type(fk_summary) :: found
    integer :: distances(2, 2)
    double precision :: mean
    integer, allocatable :: path(:)

    call fk_create_network(network, 2, [1], [2], [5], no_through)
    call fk_distances(network, distances, sources, targets, limit, along, sums)
    call fk_statistics(network, found, sources, targets, limit, demand)
    call fk_route(network, 1, 2, path, arcs)
    call fk_free(network)
    call fk_mean(distances(1, :), mean, weights=demand, counted=sums)
    call fk_mean(distances(:1, :), mean, weights=demand, counted=sums)
    if (nint(2 * mean) /= 5) error stop 'a wrong mean'
    if (distances(1, 2) /= 5 .or. found%reached(1) /= 2 .or. size(path) /= 2) error stop 'wrong answers of a network'
  end subroutine

end program

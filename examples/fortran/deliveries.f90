! Totals two days of parcels for each town, and finds the quickest way there from the depot.
program deliveries
  use ferrokern
  implicit none

  integer, parameter :: towns = 6, depot = 1
  integer, parameter :: monday(towns) = [0, 12, 7, 30, 4, 9], tuesday(towns) = [0, 5, 11, 2, 16, 1]
  ! One-way roads: from, to, minutes.
  integer, parameter :: roads(3, 8) = reshape( &
    [1, 2, 10,  1, 3, 35,  2, 3, 15,  3, 4, 20,  2, 4, 50,  4, 5, 5,  5, 1, 40,  6, 1, 25], [3, 8])

  integer :: parcels(towns), successors(towns, towns), road, town, stat, ran_on
  integer, allocatable :: path(:)
  real :: minutes(towns, towns)
  character(256) :: errmsg

  call fk_add(monday, tuesday, parcels)

  minutes = fk_no_edge(minutes)
  do road = 1, size(roads, 2)
    minutes(roads(1, road), roads(2, road)) = real(roads(3, road))
  end do
  call fk_floyd_warshall(minutes, successors, stat=stat, errmsg=errmsg, ran_on=ran_on)
  if (stat /= FK_OK) error stop 'cannot plan the round: ' // trim(errmsg)
  print '(2a)', 'solved on the ', merge('GPU', 'CPU', ran_on == FK_BACKEND_CUDA)

  do town = depot + 1, towns
    write (*, '(a, i0, a, i0, a)', advance='no') 'town ', town, ': ', parcels(town), ' parcels, '
    call fk_shortest_path(successors, depot, town, path)
    if (size(path) == 0) then
      print '(a)', 'no road leads there'
    else
      print '(i0, a, *(1x, i0))', nint(minutes(depot, town)), ' minutes by', path
    end if
  end do
end program

  ! predecessors(i, v) becomes the vertex before v on a shortest path from sources(i), or 0.
  subroutine fk_predecessors(network, predecessors, sources, limit, method, progress, ran_on, ran_by, stat, errmsg)
    integer(c_int32_t), intent(inout), contiguous, target :: predecessors(:, :)
    integer, intent(in), optional :: sources(:)
    real(c_double), intent(in), optional :: limit
    include 'query_arguments.inc'

    call ask(asked, network, method, progress, error, sources, limit=limit)
    call require(all(shape(predecessors, c_size_t) == [asked%rows, asked%cols]), &
      'predecessors must have a row for each source and a column for each vertex', error)
    if (error%status == FK_OK) then
      error%status = fk_network_predecessors(network%context, network%handle, asked%c, on_host(I32, predecessors), error)
    end if
    if (error%status == FK_OK) predecessors = predecessors + 1
    call finish_query(error, stat, errmsg, ran_on, ran_by)
  end subroutine

  ! Lists the vertices of a shortest path, with both ends, and the arcs between them. If there is no
  ! way, both lists are empty and the distance is infinity.
  subroutine fk_route(network, from, to, path, arcs, distance, stat, errmsg)
    type(fk_network), intent(in) :: network
    integer, intent(in) :: from, to
    integer, allocatable, intent(out) :: path(:)
    integer, allocatable, intent(out), optional :: arcs(:)
    real(c_double), intent(out), optional :: distance
    include 'outcome_arguments.inc'
    integer(c_int32_t), allocatable, target :: passed(:), taken(:)
    integer(c_size_t) :: length
    real(c_double) :: found

    allocate (passed(network%vertices), taken(network%vertices))
    length = 0
    found = fk_no_edge(0.0_c_double)
    call require_network(network, error)
    call require(min(from, to) >= 1 .and. max(from, to) <= network%vertices, 'from and to must lie between 1 and n', error)
    if (error%status == FK_OK) then
      error%status = fk_network_route(network%context, network%handle, from - ONE, to - ONE, on_host(I32, passed), &
        on_host(I32, taken), length, found, error)
    end if
    path = passed(:length) + 1
    if (present(arcs)) arcs = taken(:length - 1) + 1
    if (present(distance)) distance = found
    call finish_query(error, stat, errmsg)
  end subroutine


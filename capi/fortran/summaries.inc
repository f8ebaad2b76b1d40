  ! Lists only the pairs within the limit. Those of sources(i) are offsets(i) to offsets(i + 1) - 1,
  ! and columns has each one's place among the targets.
  subroutine fk_within(network, limit, offsets, columns, distances, sources, targets, &
      method, progress, ran_on, ran_by, stat, errmsg)
    real(c_double), intent(in) :: limit
    integer(c_int64_t), allocatable, intent(out) :: offsets(:)
    integer, allocatable, intent(out) :: columns(:)
    real(c_double), allocatable, intent(out) :: distances(:)
    integer, intent(in), optional :: sources(:), targets(:)
    include 'query_arguments.inc'
    type(c_ptr) :: handle
    type(c_within), pointer :: found
    integer(c_int64_t), pointer :: c_offsets(:)
    integer(c_int32_t), pointer :: c_columns(:)

    call ask(asked, network, method, progress, error, sources, targets, limit)
    if (error%status == FK_OK) error%status = fk_network_within(network%context, network%handle, asked%c, handle, error)
    if (error%status == FK_OK) then
      call c_f_pointer(handle, found)
      call c_f_pointer(found%offsets%data, c_offsets, [found%offsets%cols])
      call c_f_pointer(found%columns%data, c_columns, [found%columns%cols])
      offsets = c_offsets + 1
      columns = c_columns + 1
      allocate (distances(found%distances%cols))
      call read_matrix(found%distances, distances)
      call fk_within_destroy(handle)
    end if
    call finish_query(error, stat, errmsg, ran_on, ran_by)
  end subroutine

  ! Sums up the distances without keeping them. demand(i, j) is the trips from sources(i) to targets(j).
  subroutine fk_statistics(network, found, sources, targets, limit, demand, method, progress, ran_on, ran_by, stat, errmsg)
    type(fk_summary), intent(out), target :: found
    integer, intent(in), optional :: sources(:), targets(:)
    real(c_double), intent(in), optional :: limit
    real(c_double), intent(in), optional, target :: demand(:, :)
    include 'query_arguments.inc'
    type(c_statistics) :: wanted
    real(c_double), allocatable, target :: packed(:, :)

    call ask(asked, network, method, progress, error, sources, targets, limit)
    allocate (found%reached(asked%rows), found%sum(asked%rows), found%largest(asked%rows))
    wanted%size = c_sizeof(wanted)
    wanted%reached = on_host(I64, found%reached)
    wanted%sum = on_host(F64, found%sum)
    wanted%largest = on_host(F64, found%largest)
    if (present(demand)) then
      call require(all(shape(demand, c_size_t) == [asked%rows, asked%cols]), &
        'demand must have a row for each source and a column for each target', error)
      if (is_contiguous(demand)) then
        wanted%demand = on_host(F64, demand)
      else
        allocate (packed, source=demand)
        wanted%demand = on_host(F64, packed)
      end if
    end if
    if (error%status == FK_OK) error%status = fk_network_statistics(network%context, network%handle, asked%c, wanted, error)
    found%demand_total = wanted%demand_total
    found%demand_unreachable = wanted%demand_unreachable
    found%demand_weighted_mean = wanted%demand_weighted_mean
    call finish_query(error, stat, errmsg, ran_on, ran_by)
  end subroutine


    type(fk_network), intent(in) :: network
    integer, intent(in), optional :: method
    procedure(fk_progress), optional :: progress
    integer, intent(out), optional :: ran_on, ran_by
    include 'outcome_arguments.inc'
    type(query), target :: asked

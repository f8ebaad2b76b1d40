    type(fk_context), intent(in), optional :: context
    integer, intent(out), optional :: ran_on
    include 'outcome_arguments.inc'

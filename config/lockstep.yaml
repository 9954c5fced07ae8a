# The nodes of `qual-agent demo`. Nothing here goes by the wall clock, so one seed gives one run on a busy machine too.
/**:
  ros__parameters:
    events_executor: true

/**/simulator:
  ros__parameters:
    overlap: true
    wait_for_experimenter: true
    patience: 600.0

/**/learner:
  ros__parameters:
    mode: act  # until the experimenter has seen a frame go all the way round
    needs_motor: true
    observation_timeout: 0.0

/**/motor:
  ros__parameters:
    enabled: true
    use_sim_time: true

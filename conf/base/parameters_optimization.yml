optimization:
  region: near_data      # or box: anywhere within the bounds
  caution: null          # in standard deviations; null is 1 near the data and 0 in the box
  batch_size: 5          # runs in next_experiments.csv
  swarm:
    particles: 30
    iterations: 60
    restarts: 3
    c1: 1.5              # pull towards a particle's own best
    c2: 1.5              # pull towards the swarm's best
    w: 0.7               # inertia
    constriction: 1.0    # a factor on the whole velocity, or auto
    velocity_limit: 0.3  # the longest move, as a share of each input's range

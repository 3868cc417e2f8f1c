title: Four fuel cells on a logger (simulated)
data:
  path: [../../data/01_raw/simulated_logger.csv, ../../data/01_raw/simulated_feeds.csv]
  simulated: true
targets: [Voltage (mV)]
columns:
  roles:
    resistance: {value: 1000, unit: ohm}
    volume: {value: 28, unit: mL}
description:
  channels: {CH1: R1, CH2: R2, CH3: R3, CH4: R4}

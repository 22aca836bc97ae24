/** The 17 variables of mimic3-benchmarks (Harutyunyan and others, 2019), which the paper uses. */
// prettier-ignore
export const BENCHMARK_VARIABLES: readonly string[] = [
  'capillary_refill_delayed', 'diastolic_bp', 'fio2', 'gcs_eye', 'gcs_motor', 'gcs_total', 'gcs_verbal', 'glucose',
  'heart_rate', 'height', 'mean_bp', 'oxygen_saturation', 'respiratory_rate', 'systolic_bp', 'temperature', 'weight',
  'ph',
];

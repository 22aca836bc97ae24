export { serviceNames, startStages, type RunningStages } from './start-stages';

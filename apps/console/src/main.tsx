import { render } from 'preact';
import { finishSignOn } from './api/sign-on';
import { App } from './app';
import './styles/index.css';

const start = (signOnFailure?: Error): void =>
  render(<App signOnFailure={signOnFailure} />, document.getElementById('app')!);

finishSignOn().then(() => start(), start);

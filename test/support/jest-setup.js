require('fast-check').configureGlobal({ seed: 20261225 });

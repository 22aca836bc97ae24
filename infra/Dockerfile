# One image for every service: `docker run consilium serve evidence`.
# Debian, not Alpine: onnxruntime-node needs glibc.
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
# For `consilium train`, which installs its 3 GB of packages into /cache when it is first run. LightGBM needs libgomp.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates libgomp1 python3-venv \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json /app/nest-cli.json /app/LICENSE /app/NOTICE* ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/assets assets
COPY --from=build /app/prompts prompts
COPY --from=build /app/apps/trainer apps/trainer
COPY --from=build /app/libs/knowledge/export libs/knowledge/export
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
# A new named volume takes its owner from the folder that it covers.
RUN chmod +x bin/consilium.js \
  && ln -s /app/bin/consilium.js /usr/local/bin/consilium \
  && install -d -o node -g node /cache /data /keys /secrets/postgres /secrets/services /secrets/gateway /secrets/search /secrets/grafana
ENV NODE_ENV=production CONSILIUM_DATA_DIR=/data XDG_CACHE_HOME=/cache
USER 1000:1000
# Checking downloads the encoder into /cache, and runs it. ENCODER=none leaves it out, and HF_ENDPOINT names a mirror.
ARG ENCODER=minilm
ARG HF_ENDPOINT
RUN CONSILIUM_DATA_DIR=/tmp/check CONSILIUM_KNOWLEDGE_ENCODER=$ENCODER CONSILIUM_KNOWLEDGE_REPORT_ENCODER=$ENCODER consilium check \
  && rm -rf /tmp/check
EXPOSE 8080
ENTRYPOINT ["consilium"]
CMD ["serve"]

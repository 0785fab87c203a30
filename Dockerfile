# Unbuilt: this file has not been through a Docker engine. docs/hosting.md says what was checked.
FROM node:24-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund \
  && node scripts/build.ts \
  && npm ci --omit=dev --ignore-scripts --no-audit --no-fund --workspaces=false

FROM node:24-slim
WORKDIR /app
ENV NODE_ENV=production KINROOM_HOST=0.0.0.0 KINROOM_PORT=2567
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY scripts/healthcheck.mjs ./
# Uploaded avatars are kept here. For an S3 store, run `serve` with no --data in place of the command below.
RUN mkdir /data && chown node /data
VOLUME /data
USER node
EXPOSE 2567 2567/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["node", "healthcheck.mjs"]
# No shell and no npm in between, so that SIGTERM reaches the server and it drains.
ENTRYPOINT ["node", "dist/node/kinroom.js"]
CMD ["serve", "--data", "/data"]

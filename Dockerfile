ARG NODE=26

# The full image has the compiler that better-sqlite3 needs where it finds no prebuilt binary.
FROM node:${NODE}-trixie AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build
# What runs has the locked versions of the dependencies, and OpenTelemetry's SDK for those who turn traces on.
WORKDIR /opt/pinlatch
RUN cp -r /src/package.json /src/package-lock.json /src/pinlatch.schema.json /src/dist /src/LICENSE . \
 && npm pkg delete devDependencies peerDependencies peerDependenciesMeta scripts \
 && npm install --no-audit --no-fund \
      "@opentelemetry/sdk-node@$(node -p 'require("/src/node_modules/@opentelemetry/sdk-node/package.json").version')"

FROM node:${NODE}-trixie-slim
COPY --from=build /opt/pinlatch /opt/pinlatch
RUN ln -s /opt/pinlatch/dist/cli.js /usr/local/bin/pinlatch
ENV NODE_ENV=production
# Mount the folder of pinlatch.yaml here. The image's own is root's, so no SQLite ledger can start in it and end with the container.
WORKDIR /etc/pinlatch
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["pinlatch"]
CMD ["serve", "--http", "0.0.0.0:8080"]

# One image for the server, the agent and the command line. From the repository's root:
#   docker build -f docker/Dockerfile -t candor:0.2.0 .
ARG BASE=node:24-bookworm-slim
ARG CONDA_BASE=mambaorg/micromamba:2

# The API renders drivers with Helm.
FROM $CONDA_BASE AS helm
RUN micromamba create --quiet --yes --prefix /tmp/helm --channel conda-forge 'kubernetes-helm=4'

FROM $BASE AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The TypeScript compiler is an optional peer of a dependency, and only omitting both leaves it out.
RUN npm run build \
  && npm prune --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund \
  && find node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.d.[cm]ts' \) -delete

FROM $BASE
WORKDIR /app
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/dist dist
COPY --from=helm /tmp/helm/bin/helm /usr/local/bin/helm
COPY package.json schema.graphql LICENSE ./
COPY bin bin
COPY demo demo
COPY catalogue catalogue
# The root group may write too, since OpenShift runs a container as any user of that group.
RUN ln -s /app/bin/candor.js /usr/local/bin/candor && mkdir -m 775 /data && chown 1000:0 /data
ENV NODE_ENV=production CANDOR_HOST=0.0.0.0 CANDOR_DATA_DIR=/data
# By number, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 4780
ENTRYPOINT ["candor"]
CMD ["serve"]

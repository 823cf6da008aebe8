# One image for the server, the agent and the command line. From the repository's root:
#   docker build -f docker/Dockerfile -t candor:0.2.0 .

FROM node:24-alpine AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:24-alpine AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# The TypeScript compiler is an optional peer of a dependency, and only omitting both leaves it out.
RUN npm ci --omit=dev --omit=optional --ignore-scripts \
  && find node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.d.[cm]ts' \) -delete

FROM node:24-alpine
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /source/dist dist
COPY package.json schema.graphql LICENSE ./
COPY bin bin
COPY demo demo
RUN ln -s /app/bin/candor.js /usr/local/bin/candor && mkdir /data && chown node:node /data
ENV NODE_ENV=production CANDOR_HOST=0.0.0.0 CANDOR_DATA_DIR=/data
# By number, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 4780
ENTRYPOINT ["candor"]
CMD ["serve"]

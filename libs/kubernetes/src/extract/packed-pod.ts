import type { PodObservation } from '#domain/evidence/pod';
import type { Instant } from '#domain/time';

/** A pod's observation in half the memory, as pods are most of what an agent keeps. */
export interface PackedPod {
  uid: string;
  name: string;
  node: string | undefined;
  /** Its own three, then the start of each container. Zero stands for none. */
  times: Instant[];
  /** The rest as JSON, which is the same text for all healthy pods of one template. */
  sharedJson: string;
}

export function packPod(pod: PodObservation): PackedPod {
  const { uid, name, node, createdAt = 0, startedAt = 0, readyChangedAt = 0, ...rest } = pod;
  const times = [createdAt, startedAt, readyChangedAt];
  rest.containers = pod.containers.map(
    ({ startedAt: own = 0, ...container }) => (times.push(own), container),
  );
  return { uid, name, node, times, sharedJson: JSON.stringify(rest) };
}

export function unpackPod({ uid, name, node, times, sharedJson }: PackedPod): PodObservation {
  const [createdAt, startedAt, readyChangedAt, ...containerStarts] = times;
  const pod = JSON.parse(sharedJson) as PodObservation;
  pod.uid = uid;
  pod.name = name;
  if (node !== undefined) pod.node = node;
  if (createdAt) pod.createdAt = createdAt;
  if (startedAt) pod.startedAt = startedAt;
  if (readyChangedAt) pod.readyChangedAt = readyChangedAt;
  pod.containers.forEach((container, index) => {
    if (containerStarts[index]) container.startedAt = containerStarts[index];
  });
  return pod;
}

const KUBERNETES_OWN = /^([^/]+\.)?(kubernetes|k8s)\.io\//;
const FOR_KUBELET = [
  /^([^/]+\.)?(node|kubelet)\.kubernetes\.io\//,
  /^kubernetes\.io\/(hostname|os|arch)$/,
  /^beta\.kubernetes\.io\/(instance-type|os|arch)$/,
  /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/,
];

export const RESERVED_LABEL = "is reserved: a node may not give it to itself.";

/** kubelet does not start with such a label. */
export function isReservedLabel(key: string): boolean {
  return KUBERNETES_OWN.test(key) && !FOR_KUBELET.some((allowed) => allowed.test(key));
}

// The edits that a running cluster would not survive. Each function gives the reason, or nothing if the edit is safe.

type Foundation = Readonly<Record<"cluster_name" | "etcd_members" | "etcd_places" | "address_ranges", string>> & {
  readonly minor_version: number;
  readonly etcd_sizes: Readonly<Record<string, number>> | null;
};

export function foundationRefusal(wanted: Partial<Foundation>, prior: Foundation): string | undefined {
  const { minor_version: minor } = prior;
  if (wanted.cluster_name !== prior.cluster_name)
    return `A running cluster cannot be renamed: its machines would be deleted, and others could not start. Keep the name ${prior.cluster_name}, or make a new cluster in another folder or stack.`;
  if ((wanted.minor_version ?? minor) > minor + 1)
    return `kubernetesVersion cannot go from 1.${minor} to 1.${wanted.minor_version}. Kubernetes is upgraded one minor version at a time, so it must be 1.${minor} or 1.${minor + 1}.`;
  if (wanted.address_ranges !== prior.address_ranges)
    return `podCIDR and serviceClusterIPRange cannot change from ${prior.address_ranges}.`;
  if (wanted.etcd_members !== prior.etcd_members)
    return `This would add, remove, rename or move a member of etcd, which could lose the cluster's data. Keep the control plane's groups as they were: ${prior.etcd_members}.`;
  // An unknown value means a new volume or address. Two new members would outvote the one that has the data.
  if (wanted.etcd_places !== prior.etcd_places)
    return `A member of etcd would get a new volume or address, which could lose the cluster's data. The members are ${prior.etcd_places}. If an edit or --replace causes this, undo it. If a volume or network interface was deleted outside Stillpoint, no apply can bring it back: destroy the cluster, and make it again.`;
  for (const [name, size] of Object.entries(prior.etcd_sizes ?? {})) {
    if ((wanted.etcd_sizes?.[name] ?? size) < size)
      return `EBS cannot shrink a volume, so that of etcd on ${name} must keep at least ${size} GiB.`;
  }
  return undefined;
}

type Endpoint = { readonly server: string; readonly groups: readonly string[]; readonly port: number } & Readonly<
  Record<"balancer_host" | "classic_name", string | null>
>;

export function endpointRefusal(wanted: Partial<Endpoint>, prior: Endpoint): string | undefined {
  if (wanted.port !== prior.port)
    return `kubeAPIServer.securePort cannot change from ${prior.port}: the running machines use that port, so none could be reached to be replaced.`;
  // A group registers its running machines only when it is attached, and it knows such a balancer by name alone.
  if (prior.classic_name && wanted.classic_name === prior.classic_name && wanted.balancer_host !== prior.balancer_host)
    return `The Classic load balancer ${prior.classic_name} would be made again under the same name, and would not get the running control plane. In the same edit, give it another name or the class Network.`;
  const removed = prior.groups.find((name) => !wanted.groups?.includes(name));
  if (removed && wanted.server !== prior.server)
    return `The group ${removed} would be drained through ${prior.server}, which this plan changes. Change the API's address in one apply, and remove the group in another.`;
  return undefined;
}

#!/bin/bash
# image.sh DIR KUBERNETES VERSION: builds DIR/root.img and DIR/vmlinuz, a Debian machine that runs its user data.
# Packages are only unpacked, so no service starts here. KUBERNETES is a folder with Kubernetes's programs and etcd.
set -euo pipefail
dir=$1 kubernetes=$2 version=$3
root=$dir/root apt=$dir/apt
rm -rf "$root"
mkdir -p "$apt"/{lists,archives}/partial "$root"/usr/{bin,sbin,lib,lib64} "$root"/{dev,proc,sys,run,tmp,mnt}
for merged in bin sbin lib lib64; do ln -s "usr/$merged" "$root/$merged"; done

# With an empty list of installed packages, apt fetches every dependency.
: >"$apt/status"
get() { apt-get -qq -o Dir::State::Lists="$apt/lists" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt" "$@"; }
get update
get install --download-only --no-install-recommends --yes \
  base-files bash dash coreutils findutils grep sed util-linux mount e2fsprogs kmod procps iproute2 systemd dbus \
  busybox-static curl jq conntrack iptables containerd containernetworking-plugins tiny-initramfs linux-image-cloud-amd64
for package in "$apt"/archives/*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --exclude=./usr/share/{doc,man,locale} -C "$root"
done
cp "$root"/boot/vmlinuz-* "$dir/vmlinuz"

# What the packages' own scripts would have done.
ln -s kmod "$root/usr/bin/depmod"
"$root/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" --library-path "$root/lib/x86_64-linux-gnu" \
  "$root/usr/bin/depmod" -b "$root" "$(ls "$root/lib/modules")"
for name in iptables{,-save,-restore} ip6tables{,-save,-restore}; do ln -s xtables-nft-multi "$root/usr/sbin/$name"; done
echo 'root:x:0:0::/root:/bin/bash' >"$root/etc/passwd"
echo 'root:x:0:' >"$root/etc/group"
echo '127.0.0.1 localhost' >"$root/etc/hosts"
echo 0123456789abcdef0123456789abcdef >"$root/etc/machine-id"
touch "$root"/etc/{fstab,resolv.conf}
rmdir "$root/var/run"
ln -s /run "$root/var/run"

# There is nothing to download from, so the programs are in place, and a bridge stands in for the pod network.
mkdir -p "$root/opt/kubernetes/$version" "$root/etc/cni/net.d" "$root/usr/local/bin"
cp "$kubernetes"/{kubeadm,kubelet,kubectl} "$root/opt/kubernetes/$version/"
cat >"$root/etc/cni/net.d/bridge.conflist" <<'END'
{ "cniVersion": "0.4.0", "name": "pods",
  "plugins": [{ "type": "bridge", "ipam": { "type": "host-local", "subnet": "100.96.0.0/24" } }] }
END

# There is no registry either, so one small image has every name. Importing large programs takes minutes in emulation,
# so the machine links them into the image once it is unpacked.
layer=$dir/layer
mkdir -p "$layer"/{bin,lib,lib64} "$root/opt/programs"
cp "$root/usr/bin/busybox" "$layer/bin/"
cp "$root"/lib/x86_64-linux-gnu/lib{c.so.6,dl.so.2,pthread.so.0,resolv.so.2} "$layer/lib/"
cp "$root/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" "$layer/lib64/"
cp "$kubernetes"/kube-{apiserver,controller-manager,scheduler} "$root/opt/programs/"
cp "$kubernetes/etcd" "$root/opt/programs/etcd-3.4"
# conda-forge's etcd is 3.4, which lacks two flags and the probes of 3.6. A web server answers those probes instead.
cat >"$layer/bin/etcd" <<'END'
#!/bin/busybox sh
busybox touch /livez /readyz
busybox httpd -p 127.0.0.1:2381 -h /
exec etcd-3.4 $(printf '%s\n' "$@" | busybox grep -v -e ^--feature-gates -e ^--watch-progress -e ^--listen-metrics)
END
chmod +x "$layer/bin/etcd"
tar -cf "$dir/layer.tar" -C "$layer" .
printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/bin"],"Entrypoint":["busybox","sleep","inf"]},
  "rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' "$(sha256sum <"$dir/layer.tar" | cut -c-64)" >"$dir/config.json"
names=$(printf '"registry.k8s.io/%s",' pause:3.6 etcd:3.6.5-0 kube-{apiserver,controller-manager,scheduler}:"$version")
printf '[{"Config":"config.json","RepoTags":[%s],"Layers":["layer.tar"]}]' "${names%,}" >"$dir/manifest.json"
tar -cf "$root/opt/image.tar" -C "$dir" --remove-files manifest.json config.json layer.tar

# The kernel's command line gives every service the address of the trial's stand-in for EC2, which also refuses pulls.
mkdir -p "$root/etc/systemd/system/containerd.service.d"
cat >"$root/etc/systemd/system/containerd.service.d/proxy.conf" <<'END'
[Service]
ExecStart=
ExecStart=env HTTPS_PROXY=${AWS_ENDPOINT_URL} containerd
END
cat >"$root/opt/boot.sh" <<'END'
set -eu
modprobe -a virtio_pci virtio_net
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
ip route add default via 10.0.2.2
get() { curl -fsS "$AWS_EC2_METADATA_SERVICE_ENDPOINT/latest/$1"; }
ip address replace "$(get meta-data/local-ipv4)/32" dev eth0
systemctl start containerd
ctr -n k8s.io images import /opt/image.tar
ln /opt/programs/* /var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots/*/fs/bin/
get user-data >/run/user-data
# kubeadm does not say why a pod stays unhealthy.
while sleep 30; do tail -n 4 /var/log/pods/*/{etcd,kube-apiserver}/*.log 2>/dev/null | cut -c-400; done &
bash /run/user-data
END
cat >"$root/etc/systemd/system/user-data.service" <<'END'
[Unit]
Wants=dbus.service
[Service]
ExecStart=/bin/sh -c 'bash /opt/boot.sh; echo "user data ended: $$?"'
StandardOutput=journal+console
END
mke2fs -q -F -t ext4 -d "$root" "$dir/root.img" 4G
rm -rf "$root" "$layer"

package configs

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// MaxNodes is the most nodes that a configuration or a session may have.
const MaxNodes = 256

// DefaultPool is the pool of the nodes and disks that get ordinary work.
const DefaultPool = ""

// Node is a logical node: one share of each parallel stage.
type Node struct {
	Name string
	// FastName is the node's host.
	FastName string
	Pools    []string
	// Disks hold data sets, and ScratchDisks hold spilled rows.
	Disks, ScratchDisks []Resource
}

// Resource is a node's folder. A relative path starts at the data folder.
type Resource struct {
	Path  string
	Pools []string
}

// Nodes is a configuration, in the order of its file.
type Nodes []Node

// LocalNodes returns n nodes that keep their data in the data folder.
func LocalNodes(n int) Nodes {
	nodes := make(Nodes, n)
	for i := range nodes {
		nodes[i] = Node{Name: NodeName(i + 1), FastName: "localhost", Pools: []string{DefaultPool}}
	}
	return nodes
}

// NodeName names a node that no file has named. Numbers start at 1.
func NodeName(number int) string { return "node" + strconv.Itoa(number) }

// conductorPool has the nodes that the server itself runs, when the others are on other hosts.
const conductorPool = "conductor"

// InPool returns the nodes of a pool.
func (nodes Nodes) InPool(pool string) Nodes {
	return slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return !slices.Contains(n.Pools, pool) })
}

// OfConductor returns the configuration of a cluster's server: the nodes of the
// conductorPool, or else one for each core.
func (nodes Nodes) OfConductor() Nodes {
	own := nodes.InPool(conductorPool)
	for i := range own {
		own[i].Pools = []string{DefaultPool}
	}
	if len(own) == 0 {
		return nodePerCore()
	}
	return own
}

func nodePerCore() Nodes { return LocalNodes(min(runtime.GOMAXPROCS(0), MaxNodes)) }

// Works reports whether the node gets work.
func (n Node) Works() bool { return slices.Contains(n.Pools, DefaultPool) }

// Working returns the names of the nodes that get work.
func (nodes Nodes) Working() []string {
	var names []string
	for _, node := range nodes {
		if node.Works() {
			names = append(names, node.Name)
		}
	}
	return names
}

// Disks returns the folders that new data sets go to: the working nodes' resource
// disks in the default pool, each once.
func (nodes Nodes) Disks(dataFolder string) []string {
	return nodes.folders(dataFolder, DefaultPool, func(n Node) []Resource { return n.Disks })
}

// ScratchDisks returns the folders that jobs spill to: the working nodes' scratch
// disks in the default pool or those for sorts and buffers, or else the data folder.
func (nodes Nodes) ScratchDisks(dataFolder string) []string {
	var disks []string
	for _, pool := range []string{DefaultPool, "sort", "buffer"} {
		disks = append(disks, nodes.folders(dataFolder, pool, func(n Node) []Resource { return n.ScratchDisks })...)
	}
	if disks == nil {
		return []string{dataFolder}
	}
	slices.Sort(disks)
	return slices.Compact(disks)
}

// ScratchFolders returns a folder on each scratch disk. Its name comes from the data
// folder's, so that processes may share a disk and each finds what its crash left.
func (nodes Nodes) ScratchFolders(dataFolder string) []string {
	sum := sha256.Sum256([]byte(dataFolder))
	folders := nodes.ScratchDisks(dataFolder)
	for i, disk := range folders {
		folders[i] = filepath.Join(disk, "scratch")
		if disk != dataFolder {
			folders[i] += fmt.Sprintf("-%x", sum[:8])
		}
	}
	return folders
}

func (nodes Nodes) folders(dataFolder, pool string, resources func(Node) []Resource) []string {
	var folders []string
	for _, node := range nodes {
		for _, disk := range resources(node) {
			path := filepath.Clean(disk.Path)
			if !filepath.IsAbs(path) {
				path = filepath.Join(dataFolder, path)
			}
			if node.Works() && slices.Contains(disk.Pools, pool) && !slices.Contains(folders, path) {
				folders = append(folders, path)
			}
		}
	}
	return folders
}

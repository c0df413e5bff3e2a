"""Puts Ruby's protocol MI_example between one CPU and one memory."""

from m5 import objects as gem5


def connect(system):
    system.ruby = ruby = gem5.RubySystem(number_of_virtual_networks=5, num_of_sequencers=1)
    ruby.network = network = gem5.SimpleNetwork(
        ruby_system=ruby, netifs=[], number_of_virtual_networks=5
    )
    ruby.l1 = l1 = gem5.L1Cache_Controller(version=0, ruby_system=ruby, send_evictions=False)
    l1.cacheMemory = gem5.RubyCache(size="8KiB", assoc=2, start_index_bit=6)
    l1.sequencer = gem5.RubySequencer(version=0, dcache=l1.cacheMemory, ruby_system=ruby)
    ruby.home = home = gem5.Directory_Controller(
        version=0, ruby_system=ruby, addr_ranges=system.mem_ranges
    )
    home.directory = gem5.RubyDirectoryMemory()
    home.memory_out_port = system.ctrl.port

    for node, own, sent, received in (
        (
            l1,
            "mandatoryQueue",
            "requestFromCache responseFromCache",
            "forwardToCache responseToCache",
        ),
        (
            home,
            "requestToMemory responseFromMemory",
            "responseFromDir dmaResponseFromDir forwardFromDir",
            "requestToDir dmaRequestToDir",
        ),
    ):
        for name in own.split():
            setattr(node, name, gem5.MessageBuffer())
        for name in sent.split():
            setattr(node, name, gem5.MessageBuffer(ordered=True, out_port=network.in_port))
        for name in received.split():
            setattr(node, name, gem5.MessageBuffer(ordered=True, in_port=network.out_port))

    network.routers = [gem5.Switch(router_id=0)]
    network.int_links = []
    network.ext_links = [
        gem5.SimpleExtLink(link_id=number, ext_node=node, int_node=network.routers[0])
        for number, node in enumerate((l1, home))
    ]
    network.setup_buffers()
    ruby.proxy = gem5.RubyPortProxy(ruby_system=ruby)
    system.system_port = ruby.proxy.in_ports
    system.cpu[0].icache_port = l1.sequencer.in_ports
    system.cpu[0].dcache_port = l1.sequencer.in_ports

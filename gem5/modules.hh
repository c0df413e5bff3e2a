// The SimObjects of CHAOS. gem5's generated bindings include this, so it names no header of ours.
#pragma once

#include "params/CHAOSCache.hh"
#include "params/CHAOSMem.hh"
#include "params/CHAOSModule.hh"
#include "params/CHAOSReg.hh"
#include "sim/sim_object.hh"

#include <memory>

namespace gem5 {

namespace chaos {
class Injector;
}

class CHAOSModule : public SimObject {
public:
    explicit CHAOSModule(const CHAOSModuleParams& parameters);
    ~CHAOSModule() override;

    void init() override;
    void startup() override;

private:
    /// Checks the parameters, also of a module that has nothing to do.
    virtual std::unique_ptr<chaos::Injector> makeInjector() = 0;

    std::unique_ptr<chaos::Injector> injector;
};

class CHAOSReg : public CHAOSModule {
public:
    PARAMS(CHAOSReg);
    explicit CHAOSReg(const Params& parameters) : CHAOSModule(parameters) {}

private:
    std::unique_ptr<chaos::Injector> makeInjector() override;
};

class CHAOSCache : public CHAOSModule {
public:
    PARAMS(CHAOSCache);
    explicit CHAOSCache(const Params& parameters) : CHAOSModule(parameters) {}

private:
    std::unique_ptr<chaos::Injector> makeInjector() override;
};

class CHAOSMem : public CHAOSModule {
public:
    PARAMS(CHAOSMem);
    explicit CHAOSMem(const Params& parameters) : CHAOSModule(parameters) {}

private:
    std::unique_ptr<chaos::Injector> makeInjector() override;
};

} // namespace gem5

// Runs a trace through the engine, as a program would that drops each array after its last use.
#pragma once

#include "engine/capture/tape.h"
#include "engine/capture/trace.h"

namespace clarray::engine {

// If these throw, the results that were left unfinished have no value.
void perform(const Trace& trace, const Binding& binding);

// It also drops dead work, trades work for memory, fuses all that can be, and tapes the launches.
std::shared_ptr<Tape> perform_and_tape(Trace trace, const Binding& binding);

// For the results of a recorded call that a tape is to compute.
void play_for_recording(Tape& tape, const Trace& trace, const Binding& binding);

}  // namespace clarray::engine

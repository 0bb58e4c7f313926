-- Run FxLMS in blocks, as in an audio callback; save what it learned, and start again from that.
-- Usage: lua5.4 02_stream.lua    (writes controller.safetensors)
local anc = require "anc"

local BLOCK = 32

local room = anc.Room({ 3, 4, 2 }, { t60 = 0.2, rate = 16000 })
local source, speaker, mic = { 1.5, 1, 1 }, { 1.5, 2.5, 1 }, { 1.5, 3, 1 }
local air = room:plant(source, speaker, mic, { taps = 512 })
-- A sound card plays each block of output during the next one. The controller must know that delay.
local estimate = room:plant(source, speaker, mic, { taps = 512, delay = BLOCK })

local function play(name, controller, noise)
  local errors, output = anc.buffer(#noise), anc.buffer(BLOCK)
  local stream <close> = air:stream() -- stands in for the room and the sound card
  for first = 1, #noise, BLOCK do
    local last = first + BLOCK - 1
    local reference, heard = noise:slice(first, last), errors:slice(first, last)
    stream:process(reference, output, heard)
    controller:process(reference, heard, output) -- the whole audio callback
  end

  local disturbance = air:stream():process(noise)
  local nmse = anc.score(disturbance, errors, air.rate, "nmse").nmse
  print(("%s: NMSE %.2f dB, look-ahead 0"):format(name, nmse))
end

local noise = anc.noise("machine", 4, { rate = air.rate })
local controller = anc.Controller("fxlms", estimate)
play("fresh", controller, noise:slice(1, #noise // 2))
controller:save "controller.safetensors"
play("loaded", anc.load "controller.safetensors", noise:slice(#noise // 2 + 1))

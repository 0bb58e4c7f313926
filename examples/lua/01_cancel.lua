-- Cancel a noise in a simulated room, with FxLMS and with a designed filter.
-- Usage: lua5.4 01_cancel.lua [NOISE_FILE]
local anc = require "anc"

local room = anc.Room({ 3, 4, 2 }, { t60 = 0.2, rate = 16000 })
local source, speaker, mic = { 1.5, 1, 1 }, { 1.5, 2.5, 1 }, { 1.5, 3, 1 }
local plant = room:plant(source, speaker, mic, { taps = 512 })

local noise = arg[1] and anc.read(arg[1], { rate = plant.rate, mono = true })
  or anc.noise("machine", 6, { rate = plant.rate })

-- Design on the first half, and score on the second, which neither controller has heard.
local half = #noise // 2

local function score(name, controller)
  local run = anc.simulate(plant, controller, noise:slice(half + 1))
  print(("%s: NMSE %.2f dB, look-ahead %d"):format(name, run.nmse[1], run.lookahead))
end

score("fxlms", anc.Controller("fxlms", plant, { taps = 512 }))
score("designed", anc.design(plant, noise:slice(1, half), { taps = 512 }))

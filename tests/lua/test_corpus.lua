-- Real recordings, against published results.
local anc = require "anc"
local support = require "support"

local tests = {}

tests["default FxLMS reaches the paper's figure on babble"] = function()
  local babble, rate = anc.read(support.corpus "noise/babble.flac")
  local room = anc.Room(support.SIZE, { t60 = 0.2, rate = rate })
  local plant = room:plant(support.SOURCE, support.SPEAKER, support.MIC, { taps = 512 })
  local run = anc.simulate(plant, anc.Controller("fxlms", plant), babble:slice(1, 3 * rate))
  assert(run.nmse[1] <= -5.8, tostring(run))
end

return tests

-- Scores, against closed forms.
local anc = require "anc"
local support = require "support"

local equal = support.equal
local tests = {}

local CLEAN = support.white(1600)

local function each_frame(frame)
  return support.list(#CLEAN, function(n)
    return frame(CLEAN[n])
  end)
end

tests["one channel gives numbers, and lists for curves"] = function()
  local tenth = each_frame(function(sample)
    return sample / 10
  end)
  local names = { "nmse", "snr", "nmse_over_time", "band_reduction" }
  local scores = anc.score(CLEAN, tenth, 16000, names, { window = 0.05 })
  equal({ scores.nmse, scores.snr }, { -20, -20 * math.log(0.9, 10) }, 1e-4)
  equal({ scores.times, scores.nmse_over_time }, { { 0.025, 0.075 }, { -20, -20 } }, 1e-4)
  equal({ scores.band_reduction[1], #scores.band_reduction }, { 20, #scores.bands }, 1e-3)
end

tests["several channels give a score for each"] = function()
  local clean = each_frame(function(sample)
    return { sample, sample }
  end)
  local degraded = each_frame(function(sample)
    return { sample / 10, sample * 100 }
  end)
  local scores = anc.Scorer(clean, 16000, "nmse nmse_over_time"):score(degraded)
  equal({ scores.nmse, scores.nmse_over_time }, { { -20, 40 }, { { -20, 40 } } }, 1e-4)
end

return tests

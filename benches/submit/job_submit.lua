-- The three corrections of policy.toml, written to be fast: it never touches slurm.jobs or the
-- partition list, and reads the script only for a job that asks for an A100.

local MIB_PER_SLICE = { ["1g.5gb"] = 35840, ["3g.20gb"] = 128000, ["7g.40gb"] = 256000 }

local function has_feature(job, name)
    local features = "," .. (job.features or "") .. ","
    return features:find("[^%w_-]" .. name .. "[^%w_-]") ~= nil
end

local function corrected(job, uid, option, reason)
    slurm.log_user("added %s: %s", option, reason)
    slurm.log_info("changed job %q of uid %d: %s", job.name or "", uid, option)
end

local function mig_memory(job, uid)
    if job.min_mem_per_node or job.min_mem_per_cpu or job.mem_per_tres then
        return
    end
    local gres = job.tres_per_node or job.tres_per_job or job.tres_per_task or ""
    local gpu, slice = gres:match("(gres.gpu):(%dg%.%d+gb)")
    local mib = MIB_PER_SLICE[slice]
    if mib then
        job.mem_per_tres = gpu .. ":" .. mib
        corrected(job, uid, "--mem-per-gpu=" .. mib .. "M", "the share of node RAM for " .. slice)
    end
end

local function mps_exclusive(job, uid)
    if has_feature(job, "mps") and job.shared ~= 0 then
        job.shared = 0
        corrected(job, uid, "--exclusive", "MPS needs the whole node, and the whole node is billed")
    end
end

local function arch_module(job)
    if not has_feature(job, "a100") then
        return
    end
    local first = (job.script or ""):match("\n%s*module%s+load%s+(%S+)")
    if first and first ~= "arch/a100" then
        slurm.log_user("hint: add `module load arch/a100` before the other modules")
    end
end

function slurm_job_submit(job, _, uid)
    mig_memory(job, uid)
    mps_exclusive(job, uid)
    arch_module(job)
    return slurm.SUCCESS
end

function slurm_job_modify()
    return slurm.SUCCESS
end

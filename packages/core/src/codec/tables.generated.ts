// Written by tools/codec/fit.ts. Do not edit.
// The data used in this project was obtained from mocap.cs.cmu.edu. The database was created with funding from
// NSF EIA-0196217. Also fitted to the Open Motion Project by ACCAD/The Ohio State University (CC BY 3.0).
import type { StreamTables } from './tables.ts';

export const NEAR_TABLES: StreamTables = {
  "rate": 30,
  "detailed": true,
  "shapeSteps": 10000,
  "steps": "dOZLLhkjgkifkgTjUQjQQWQjdXgSYfQQdddjcXhTXfPQdddWjaUjVjjltttWjaUjVjjltttZZZZZZZZZddddddllldddhhhllldddhhhllldddhhhllldddhhhlllw",
  "momentum": "i3tjjZdXTOSQQRPPTRQNXWSQJRmjjWjVcTWQIQlikRjUcVZnXavcHkaUUMLoXawcIkaUUNOdcScQSQQQbWbRdWQURQTmQQjQQXQUmQQjQQXQUlQQiQQYQUlQQjQQXg",
  "earlierMomentum": "tUjfflrmjhihiighjjjhlojgdhinlikmihjgdgjnlfkmjjkjklZgbfjifdcjklYgbeihgcafffggfgggpnnlnnhojhmjgglggqhnjgglggqgmkggmggphnkgglggql",
  "partners": [
    "AAAAAAAADADDADDADGDGDGDAGGMDDDDFGDDAMSMBDADBGADqnqDDD0GADABMMMDDDDGAACCAACDADAAAABCDEBGHAABHAADAAGABJAADAAGABSAADAADABJAADAADH",
    "AAAAAAAAAAAGAGGAGJGAGDGADJPGGAEBBAAAQVADSAEFBACuknxAEDAAAAA2zJ9AEAAAAABAAAAAFAAAAAAACAAFAAAJAAOAADAAGAAJAADAAJAAJAAGARYAASAAGA"
  ],
  "partnerWeights": [
    "ggggggggegecgbSgSVbZaRZgoieWcfcmdgfgqhilbgbfcgfMlYYeehdgfgejipYeefdgghfgghwgwgggghcikfhjggkdgglggigjjgglggigjjgglggigljgglggio",
    "gggggggggggdgeSgRZdgdQcghfdjigYffgggffgaigodhgiijnbgjfgggggUkibgjgggggfgggggggggggggdggegggiggeggiggjggjggiggjggjggighkggjggig"
  ],
  "frequencies": [
    "_qZSTM",
    "_xdVSN",
    "_zdXUL",
    "_zgWUK",
    "_0gZU",
    "_1hYUK",
    "_2jYUN",
    "_3lbVK",
    "_4ncXM",
    "_5pfYK",
    "_7siaO",
    "_8vmeRL",
    "_9zqiWO",
    "__2unaTJ",
    "__5xreXOK",
    "-_60viZQL",
    "9_72ynfUQ",
    "9_852skYUJ",
    "8_965xqeXP",
    "8_9881wldVOJ",
    "8_-9-51qlcQAGGR",
    "7_-9_75wsgaLQAR",
    "6-99_981xmfRQMQ",
    "5998_9-51rkZWQP",
    "4887_9_65wqiWZb",
    "376699_870vkgha",
    "255588_9930sncSKFZ",
    "264688--_74xugcUk",
    "276497_9_8851uoeajN",
    "674478-__--880wsloZQL",
    "48749899-8__952vtmiZVM",
    "5875-79698_-_7864wtlhYUK"
  ],
  "snapshotFrequencies": [
    "_sstuvwyz01111y00y0uurpmhfcXRNJK",
    "_1vstqrnlhibZYWTWYeGJMNL",
    "_fNI",
    "_iY",
    "__857585512xxxrprpxlnlnlhV",
    "_6tliefRN",
    "_8xmbK",
    "586588-9_9_8-740xs1lmmolh",
    "9_96500vuojYTKI",
    "8_9761yqnfcSRHM"
  ],
  "tolerances": [
    0.00057,
    0.0033
  ]
};

export const MID_TABLES: StreamTables = {
  "rate": 15,
  "detailed": false,
  "shapeSteps": 1000,
  "steps": "qdndduxwtytpxtixihxhcjdxrmujnthhqqqxrmvjnthhqqqjwohwiwwy666iwohwiwwy666",
  "momentum": "tlvUZWbTRKPROPOOSPOLTSOPKPeheRePUOSPJPfffOdOVRTkRVgSJYTQNLLlSVhSJXRPOML",
  "earlierMomentum": "ggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggg",
  "partners": [
    "AAAAAAABDADDDDDCDJDGDDDAGGADGDDBBADAMSMDBADBBADqkqDDD0GCAAB2MMDDDSGCAAA",
    "AAAAAAAAAAAGAGGAGGGMJGGADJALBACFGAAAQVAPDAEFGACunrxAEABDAAA6w29wEMBAAAA"
  ],
  "partnerWeights": [
    "gggggggfegeZdcYiPWbVVPWgpjgZifcefgfgniiVfgdehgfKjTVebidfggeHikWebhdhggg",
    "gggggggggggcgeUgTbdbbPcghfgdfgcmegggffgqbgmcdghilfbgkgfggggjiZbikhhgggg"
  ],
  "frequencies": [
    "_qU",
    "_xaM",
    "_yeO",
    "_zeUN",
    "_0gW",
    "_1hXL",
    "_1jaP",
    "_2lbN",
    "_4ndRK",
    "_5pfV",
    "_6tiZN",
    "_8wmeON",
    "_9zqiVM",
    "_-2unbTOK",
    "-_5xrfYO",
    "-_60uicQQ",
    "9_72xnhXREDJ",
    "9_841slaUJFJ",
    "9_964xrgaOOO",
    "8_9771xmgVMP",
    "8_98952snWRW",
    "7_-9_86xsfVb",
    "6-98_881wlieK",
    "6-98_9-40qkbaK",
    "5998_9_65vsimTO",
    "5988-8_75yupliWNJ",
    "588799_7-40uqifWSI",
    "287788_9-66zxqneaRM",
    "275597-9_8833wumiaVM",
    "053486-8_9-7620tqieVQ",
    "y2225588-9_9955zxpldYPK",
    "vzzz336698_9_8943xumiaVL"
  ],
  "snapshotFrequencies": [
    "_ttvvwxz012232z00xysronicZSN",
    "_0tqphhdgeXWZXhGCJMNL",
    "_dNI",
    "_97531zxutqomkigecaYWUSQOMJ",
    "_-63401xyxqoomvjlilijY",
    "_5sihaO",
    "_97531zxutqomkigecaYWUSQOMJ",
    "7-98-9_9-861wq1onlpnmX",
    "9_953yxrncOHK",
    "_97531zxutqomkigecaYWUSQOMJ"
  ],
  "tolerances": [
    0.0027,
    0.01
  ]
};

export const FAR_TABLES: StreamTables = {
  "rate": 5,
  "detailed": false,
  "shapeSteps": 500,
  "steps": "0pyqq577585475u8ut7snto72x5vy5tt11172y5vy5tt111t6yr7s668___t6yr7s668___",
  "momentum": "tPuJKSbQNJLNNOMIPLNLNPNMKLSSQLOHNJLMKKSQRLOHNKKUMPHMJHLJNOQUMOIIJGMKLQQ",
  "earlierMomentum": "ggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggg",
  "partners": [
    "AAAAAAABAADDADDCDGDGDGDAGGALBACBBOCMMSMXBAEBBaIqAqDDD0CAAGA2M2DDDSCAAAA",
    "AAAAAAAAAAAGAAGAGJAAGJGAEJACCAEEAADAQVAPCACAAAAuAAxEEaAAAAAMAC9AEAAAAAA"
  ],
  "partnerWeights": [
    "gggggggfggfagbYhNTcVWLVgoigbegddfhiqniibegleihhBgbYeahfggggAicYfahfgggg",
    "gggggggggggdggZgRTggaQbghfgacgbfggfgffgojgdggggjggcgkggggggdggcgkgggggg"
  ],
  "frequencies": [
    "_oWN",
    "_qZR",
    "_tbWN",
    "_vdYII",
    "_wfST",
    "_xgTL",
    "_ziZP",
    "_0kaR",
    "_2neWKI",
    "_3pgZM",
    "_4tjdTMM",
    "_6wngYU",
    "_90smcZKK",
    "_-3vqidM",
    "__5zumfWTJ",
    "-_61wnlZVK",
    "9_730soYZ",
    "9_852wtgZT",
    "9_9650xndQ",
    "8_97731qhXJ",
    "8_-7954umYQ",
    "9_-9987yrecPL",
    "8_-8-892xhhWSK",
    "7_--_9-40qmfbTO",
    "9_-8_9-64xunkcYOJ",
    "5987_7-862ztqieWR",
    "7977-9_8944ywolcXOJ",
    "4887-9_9-7720tqieVQ",
    "266598_9_8954yvokbXNI",
    "044476-9_9-7720uqieVQ",
    "y2215588-9_9955zxpldYPK",
    "vzzz336698_9_8943xumiaVL"
  ],
  "snapshotFrequencies": [
    "_wwwxzz0223473000xyttpngYMN",
    "_zpgieiUWVWiUAGM",
    "_bSQNLJ",
    "_97531zxutqomkigecaYWUSQOMJ",
    "_71xxswjmikrhdebedX",
    "_2pfbV",
    "_97531zxutqomkigecaYWUSQOMJ",
    "7_-8-7943uu0sprpsoh",
    "9_954zxpmUP",
    "_97531zxutqomkigecaYWUSQOMJ"
  ],
  "tolerances": [
    0.0078,
    0.025
  ]
};

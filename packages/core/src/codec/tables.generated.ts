// Written by tools/codec/fit.ts. Do not edit.
// The data used in this project was obtained from mocap.cs.cmu.edu. The database was created with funding from
// NSF EIA-0196217. Also fitted to the Open Motion Project by ACCAD/The Ohio State University (CC BY 3.0).
import type { StreamTables } from './tables.ts';

export const NEAR_TABLES: StreamTables = {
  "rate": 30,
  "detailed": true,
  "shapeSteps": 10000,
  "steps": "ZNXLLfhegkhflfTfSRjQYYYjdYgSYfQQdddjcYhTXgPQdddWjaUjVjjltttWjaUjVjjltttZZZZZZZZZddddddllldddhhhllldddhhhllldddhhhllldddhhhlllw",
  "momentum": "m3tkkZjbUQTQRQOQSTSQXYTQLVmjkXkVdTWRLTlilSkUcWaoYdwdIkaUTMKpZdxcJkaTUNNedQcdQQQQjWaShWQURQTpQQmQQWQUnQQmQQYQUnQQlQQXQUnQQmQQWi",
  "earlierMomentum": "pUjdemmmjhjhiighklkjlokhejimkikmihjgeijnkfkljjkijlYgcfihfdcijlXgbehhgccefggfgggghnnliohojhmfgghggpgnhggiggphmhggiggohnhggiggpj",
  "partners": [
    "AAAAAAAADADDADDDDGGGDDDAGGMDDDDFGDDVMSMDDADBGADqnqDDD0GADAB2AMDDDDGAACCAACDDDAAAAACBEFCHAABLAADAADAAJAADAAGABPAADAADABYAADAAGH",
    "AAAAAAAAAAEGAGGAGADAGGGADJPGBAEBBAAASVYSYAEFBACuAnxAEDAAAAAMAJ9AEAAAAABAAAAAAAAAAAAACAADAAAHAAKAAKAAGAAMAADAAGAASAAGARJAASAAJA"
  ],
  "partnerWeights": [
    "ggggggggegecgbQcOZdadSdgkheTafcmdgfglhhVZgbfcgfSkcXedhdgfgeVgoXedfdgghfgggvwwgggggcfkfhiggjcgglggjggjggkggigjkggkggjgkkggkggio",
    "gggggggggggegfSgPgegfZfghfdlfgYffgggjffkegodhgiignbgkfgggggjgibgkgggggfgggggggggggggdggigggeggeggdggjggjggiggkggjggighkggjggjg"
  ],
  "frequencies": [
    "_qZSSL",
    "_xdUTN",
    "_yeWSL",
    "_zfVU",
    "_0hWSK",
    "_1hXS",
    "_2kXSJ",
    "_4laVN",
    "_5mbVL",
    "_6peXN",
    "_7shaP",
    "_8vldRK",
    "_9zphVO",
    "_-2tlZRJ",
    "-_4xqdWOK",
    "-_60uhbPL",
    "9_72ynfUP",
    "9_851slZUI",
    "8_965xqeWOJ",
    "8_9881wkfVMKEAAK",
    "8_-9-51rmaULAAAP",
    "7_-9_75wsgaOOAKS",
    "6-99_981xlfRNSMS",
    "5988_9-41smaYUPP",
    "4878_9_65wriZUZ",
    "376699_870wodgMW",
    "366598_9-30qlibLdZ",
    "364598_9_65yvjcUi",
    "1664789-_895zqoeajN",
    "38538799_9-840wolnYPK",
    "6-557788-9_8957wtmiZVM",
    "6_89635355_786641sqieVR"
  ],
  "snapshotFrequencies": [
    "_rstuvwxzz1112y00xzutqplhfbWQNHN",
    "_0vttqromijaXYVSTVdKDJOIJ",
    "_bPLLL",
    "_cPNNKM",
    "-_868685523xxysprpxmnlnlmbI",
    "_6ulhegXK",
    "_8xjW",
    "597598-9_9_8-750yq3oomqooa",
    "8_95500wuolZULI",
    "8_9660xqngcUQHKK"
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
  "steps": "mdlddrurtyuswrishixikkkxrnujouhiqqqxrnvknuhiqqqjwohwiwwy666iwohwiwwy666",
  "momentum": "ulvWZXiVQOPORQNQRPQNSVQQLTfheSePUPSOKQffgPdOVRTlSXhSKYTQNKIlSXhTKXSPOMH",
  "earlierMomentum": "ggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggg",
  "partners": [
    "AAAAAAABDADDADDADGGGDDDAGGMDBNDBBADMMSMDBADBBADqkqDDD0GCAAB2AMDDDSGCAAA",
    "AAAAAAAAAAAGAGGAGMDAGGGADJALMACFGAAASAAXYAEFGACuArxkEABAAAH6A29wEMCAAAA"
  ],
  "partnerWeights": [
    "gggggggfegeagYQgQaedcObglifVegcefgfikiiXfgcehgfQiWUebidfggePgkWebhehggg",
    "gggggggggggdgeSgPcegeWeghfgdegcmdgggjggdfgmcdgiigfbikgfggggjgabikhfgggg"
  ],
  "frequencies": [
    "_pU",
    "_xYS",
    "_ydTO",
    "_zeS",
    "_0gQJ",
    "_1fX",
    "_2iYO",
    "_3laP",
    "_4ncR",
    "_5peW",
    "_6thZM",
    "_8wleRN",
    "_9zphSO",
    "_-2tmaRI",
    "__5xqdXQN",
    "-_6zujcTR",
    "9_72xnhVR",
    "9_841slcRMGAM",
    "9_954xrgZNJIM",
    "8_9771xmhWQM",
    "8_-8962soYRUZ",
    "8_-9_85zshYTZ",
    "7-99_981xlgcL",
    "7--8_9-50rmcjK",
    "6997-9_73wrilTO",
    "6-98_9_76zuomcXOK",
    "7886-8_8851ssofWSI",
    "888898_9_790xqnfbRN",
    "487787_9_8942xumjaVM",
    "355476-9_9_7720uqieVQ",
    "y2225588-9_9955zxpldYPK",
    "vzzz336698_9_8943xumiaVL"
  ],
  "snapshotFrequencies": [
    "_ttuvwxz012332z0zwxrqomicYSMK",
    "_0tqoihdeeZTYSgVMIKOJ",
    "_cMI",
    "_97531zxutqomkigecaYWUSQOMJ",
    "_-64411xyxsopmvllikikdU",
    "_5rghdS",
    "_97531zxutqomkigecaYWUSQOMJ",
    "8-97-9_9-862wr2ppnqqphU",
    "9_953yxspcRBN",
    "_97531zxutqomkigecaYWUSQOMJ"
  ],
  "tolerances": [
    0.0028,
    0.01
  ]
};

export const FAR_TABLES: StreamTables = {
  "rate": 5,
  "detailed": false,
  "shapeSteps": 500,
  "steps": "xpwqq252585383t4su7uvvv72x5vy5tt11172y6wy5tt111t6yr6s668___t6yr7s668___",
  "momentum": "tPuLLScSPLKNLNMMPNPLOQNQLKSSQNOINJLQJKSRRMOINKLVMPHMIHMKNOQUMOIJJGLLLQQ",
  "earlierMomentum": "ggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggggg",
  "partners": [
    "AAAAAAABAADDADDCDGGGDGDAGGBLBAABBACAMSMMBQCBBADqAqDDD0CFAAA2AODDDSCAAAA",
    "AAAAAAAAAAAGAGGAGADAGJBADKAACAAEAADAQMAXCAEFAAAuAAxEAaAAAAAMA29AEAAAAAA"
  ],
  "partnerWeights": [
    "gggggggfgggZgbTiObdbcUbgliddeggdfgigmihiefdeigfMgcYebhfggggHgfYfahfgggg",
    "gggggggggggegeTgQgfgeSegheggcggfggfgfegckgldgggiggcggggggggcgdcglgggggg"
  ],
  "frequencies": [
    "_oXL",
    "_qaK",
    "_ueNNAJ",
    "_vbTAII",
    "_wgW",
    "_ygUL",
    "_zhYS",
    "_1lXUJJ",
    "_2neVQ",
    "_3pgZAM",
    "_4sidVN",
    "_6wmhVVAI",
    "_9zrldYK",
    "_-3upibQM",
    "__5ytmhXK",
    "-_61xplZSU",
    "9_720tocZM",
    "9_843xsiZO",
    "9_9651xmcU",
    "8_97731qgZJ",
    "8_98954uldQ",
    "8_98966yrjXOK",
    "8_98_782xlhWSK",
    "7_98-9950omfbSO",
    "8-98_8_44ytmjbXOJ",
    "8998_9_8720tqjfWR",
    "6987-9_8944ywolcXOJ",
    "587699_9-7620tqidVQ",
    "276598_9_8954yvokbXNI",
    "044476-9_9-7720uqieVQ",
    "y2215588-9_9955zxpldYPK",
    "vzzz336698_9_8943xumiaVL"
  ],
  "snapshotFrequencies": [
    "_wwwxzz0223463z0zwxttpmgZON",
    "_zoihehSWRXhWAAJ",
    "_bRPNLJ",
    "_97531zxutqomkigecaYWUSQOMJ",
    "_81xxswkmhjrjcdbdbaQ",
    "_2obaUM",
    "_97531zxutqomkigecaYWUSQOMJ",
    "8_-8-8954vw1uptrtrrd",
    "9_9540yqofQI",
    "_97531zxutqomkigecaYWUSQOMJ"
  ],
  "tolerances": [
    0.0079,
    0.025
  ]
};

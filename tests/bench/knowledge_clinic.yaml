# A clinic's wiki and 60 questions about it, half in Chinese. Entries, questions and labels are model-written.
glossary:
  - [挂号, Registration, "挂号 means paying for a place in a doctor's session. Do not use it for creating an account."]
  - [处方, Prescription, "处方: a doctor's written order for medicine."]
  - [医保, Medical insurance, "医保: the state health insurance scheme."]
  - [爽约, No-show, "爽约: the patient did not come and did not cancel."]
  - [对账, Reconciliation, "对账: comparing our payments with the channel's statement."]
entries:
  appointment: [entity, Appointment, "An appointment reserves one slot of a doctor for a patient. States: booked, checked_in, completed, cancelled, no_show. Fields: patientId, slotId, clinicId, reason."]
  slot-locking: [decision, Slot holds expire after five minutes, "While a patient fills in the booking form the slot is held in Redis with SETNX. The hold expires after 300 seconds, so two patients cannot book the same slot. We rejected database row locks because they exhausted the connection pool."]
  cancellation-fee: [decision, Late cancellation fee, "Cancelling less than 24 hours before the visit costs 30% of the consultation price. The fee is waived once a year and for hospital admissions."]
  no-show: [rule, No-show policy, "A patient who misses three appointments within 90 days is barred from online booking for a month. Reception staff may lift the ban."]
  prescription: [entity, Prescription, "A prescription lists medicines, dosage and duration. It is signed by the prescribing doctor and valid for 3 days. Controlled substances need a second signature."]
  drug-interaction: [module, InteractionChecker, "InteractionChecker compares each new medicine with the patient's active medication and allergies. Severe interactions block signing; moderate ones show a warning. The database is refreshed monthly from the vendor."]
  phi-logging: [rule, Never log patient identifiers, "Names, phone numbers, national ID numbers and diagnoses must not appear in application logs. Use the Redactor helper and log the opaque patientRef instead."]
  record-retention: [decision, Medical record retention, "Outpatient records are kept for 15 years and inpatient records for 30. After that they are anonymised. Deletion requests cannot shorten the period."]
  break-glass: [rule, Break-glass access, "In an emergency a clinician may open the chart of a patient who is not under their care. They must type a justification, and the privacy officer reviews each use within 48 hours."]
  hl7-gateway: [module, HL7 gateway, "Receives ORU and ADT messages from laboratory instruments over MLLP and converts them to FHIR resources. Messages that cannot be parsed go to the dead-letter queue."]
  timezones: [rule, Store instants in UTC, "All timestamps are stored in UTC and rendered in the clinic's zone. Recurring schedules keep local wall time, so that daylight saving does not shift them."]
  sms-reminders: [module, Reminder service, "Sends a text message 24 hours and 2 hours before each visit. Nothing is sent between 21:00 and 08:00. If the primary carrier fails we fall back to the second provider."]
  video-visit: [module, Video consultations, "Remote visits use WebRTC through our TURN servers. When bandwidth drops below 300 kbit/s the call degrades to audio only. Calls are never recorded."]
  db-migrations: [rule, Expand and contract migrations, "Never rename or drop a column in one release. Add the new column, write to both, backfill, switch reads, and remove the old one in a later release."]
  feature-flags: [note, Feature flags, "New behaviour ships behind an Unleash toggle and is rolled out clinic by clinic. Remove a flag within two sprints of reaching 100%."]
  oncall: [note, On-call rota, "One engineer carries the pager for a week. Acknowledge a SEV1 within 5 minutes. If nobody answers it escalates to the engineering manager."]
  backup: [decision, Backups and recovery, "PostgreSQL is backed up nightly with continuous WAL archiving. RPO is 5 minutes, RTO one hour. A restore drill is run every quarter."]
  api-pagination: [rule, Cursor pagination, "List endpoints take an opaque cursor and a limit of at most 200. Offsets are forbidden because they skip rows under concurrent inserts."]
  auth-tokens: [decision, Session tokens, "Access tokens are JWTs that live 15 minutes. Refresh tokens rotate on each use and are revoked when the password changes. Staff must use two-factor authentication."]
  imaging-storage: [decision, DICOM storage tiers, "CT and MRI studies stay on SSD for 90 days and then move to cold object storage. Retrieval from the archive takes up to four hours."]
  patient-merge: [module, Duplicate patient merging, "MasterPatientIndex scores pairs of records on name, birth date and phone. Above 0.95 they are merged automatically; a merge can be undone for 30 days."]
  flaky-tests: [note, Quarantining flaky tests, "A test that fails intermittently is tagged quarantine and gets an owner. It no longer blocks the pipeline, and is deleted if not mended in 14 days."]
  rate-limit: [decision, Partner API throttling, "Each partner key gets 600 requests a minute from a token bucket. Excess calls receive 429 with Retry-After."]
  consent: [entity, Consent, "Records that a patient agreed to share data with a third party, with purpose and expiry. For children under 14 a guardian signs. It can be withdrawn at any time."]
  waitlist: [module, Waiting list, "When a doctor is fully booked patients can join a queue. A freed slot is offered to the first in line, who has 20 minutes to accept."]
  yibao-jiesuan: [module, 医保结算, "门诊费用先调用医保局接口做预结算，得到统筹支付和个人自付金额，患者确认后再正式结算。接口超时必须发起冲正，不得直接重试。"]
  tuifei: [decision, 退费规则, "已缴费但未执行的检查项目可在七天内原路退回。药品一经发出不予退换。超过五千元需财务主管审批。"]
  fapiao: [module, 电子发票, "支付成功后异步开具电子票据，并推送到患者的微信卡包。抬头填错时先红冲再重新开具。"]
  duizhang: [module, 日终对账, "每天凌晨两点下载微信和支付宝的账单，与本地流水逐笔比对。长款自动退回，短款生成差错单由人工处理。"]
  yaofang-kucun: [module, 药房库存, "药品按批号管理，发药遵循近效期先出。距离失效不足三个月的批次每天预警。低于安全库存时自动生成采购申请。"]
  weijizhi: [rule, 危急值通报, "检验结果超出危急范围时，系统须在十分钟内通知开单医生。医生未确认则电话通知科室主任。"]
  paiban: [module, 医生排班, "排班按周模板生成，提前十四天放号。医生临时停诊时，已预约的患者会收到通知并可免费改约。"]
  fenzhen: [rule, 急诊分诊分级, "急诊患者按病情分为四级。一级立即抢救，二级十分钟内接诊，三级和四级按到达顺序候诊。"]
  chuangwei: [entity, 床位, "床位属于病区，状态有空闲、占用、消毒中、预留。患者出院后须完成终末消毒才能再次分配。"]
  yajin: [decision, 住院预交金, "入院时按病种收取预交金。余额低于五百元时提醒补缴，欠费不影响抢救用药。出院结算后多退少补。"]
  shiming: [rule, 实名认证, "线上挂号前必须通过身份证和人脸核验。港澳台及外籍人士可上传护照由人工审核。一个账号最多绑定五名就诊人。"]
  huangniu: [decision, 防止号贩子抢号, "同一设备每天最多挂三个号。放号瞬间启用滑块验证码，退掉的号源随机延迟后才重新放出。"]
  bingli-xiugai: [rule, 病历修改留痕, "病历提交后二十四小时内作者可以修改，之后需医务科批准。每次修改保留旧版本、修改人和时间。"]
  biaoben: [entity, 检验标本, "每管标本贴唯一条码，记录采集、送检、签收时间。溶血或量不足的标本拒收，并通知护士重新采集。"]
  kangshengsu: [rule, 抗菌药物分级管理, "抗菌药物分非限制、限制和特殊使用三级。特殊使用级须由副主任医师以上开具，且不得在门诊使用。"]
  huancun: [decision, 科室列表缓存, "科室和医生简介缓存在 Redis 中十分钟，过期时间加随机抖动以防雪崩。后台修改后通过消息主动失效。"]
  fenbiao: [decision, 订单表分库分表, "缴费订单按患者编号哈希分成六十四张表。跨表查询走 Elasticsearch。主键用雪花算法生成。"]
  huidu: [note, 发布窗口, "生产环境只在周二和周四晚上十点后发布。先灰度一家分院，观察三十分钟，错误率升高则立即回滚。节假日封网。"]
  suifang: [module, 出院随访, "患者出院后第三天、第七天和第三十天自动发送问卷。回答异常的转给责任护士电话回访。"]
  tijian: [entity, 体检套餐, "套餐由若干检查项目组成，可按性别和年龄加项。企业团检按合同价月结。报告在五个工作日内出具。"]
questions:
  "How do we stop two people booking the same time?": slot-locking
  "what does a patient pay if they cancel the night before": cancellation-fee
  "What happens when someone keeps missing their appointments?": no-show
  "how long is a prescription valid": prescription
  "where do we check for allergies before prescribing": drug-interaction
  "Can I put a phone number in a log line?": phi-logging
  "how many years must we keep charts": record-retention
  "doctor needs emergency access to someone else's patient": break-glass
  "how do lab results get into the system": hl7-gateway
  "DST handling for weekly schedules": timezones
  "are SMS sent at night?": sms-reminders
  "what happens to a video call on a poor connection": video-visit
  "I need to rename a database column safely": db-migrations
  "gradual rollout of a new feature": feature-flags
  "who gets paged if the on call engineer doesn't respond": oncall
  "how much data could we lose if postgres dies": backup
  "max page size for list APIs": api-pagination
  "JWT expiry": auth-tokens
  "why is an old MRI slow to open": imaging-storage
  "same person registered twice, how to combine the records": patient-merge
  "a test fails randomly in CI": flaky-tests
  "rate limits for partners": rate-limit
  "who signs data sharing permission for a minor": consent
  "how does the waitlist work": waitlist
  "which statuses can an appointment have": appointment
  "master patient index threshold": patient-merge
  "medical insurance settlement timed out": yibao-jiesuan
  "when does daily reconciliation run": duizhang
  "is 2FA required for staff": auth-tokens
  "perscription second signature": prescription
  "医保接口超时了能不能重试": yibao-jiesuan
  "检查没做可以退钱吗": tuifei
  "发票抬头写错了怎么办": fapiao
  "支付宝账单和我们的记录对不上怎么处理": duizhang
  "快过期的药怎么提醒": yaofang-kucun
  "化验结果很危险时多久要通知医生": weijizhi
  "医生请假了已经约好的病人怎么办": paiban
  "急诊病人谁先看": fenzhen
  "病人出院后床什么时候能给下一个人": chuangwei
  "住院押金不够了会停药吗": yajin
  "外国人没有身份证怎么挂号": shiming
  "怎么防黄牛": huangniu
  "提交后的病历还能改吗": bingli-xiugai
  "血样不合格怎么处理": biaoben
  "哪些医生能开抗生素": kangshengsu
  "redis缓存雪崩怎么避免的": huancun
  "订单ID是怎么生成的": fenbiao
  "周五可以上线吗": huidu
  "出院以后什么时候发问卷": suifang
  "公司员工体检怎么收费": tijian
  "爽约几次会被限制": no-show
  "处方的有效期是多久": prescription
  "一个账号能给几个家人挂号": shiming
  "大额退款需要谁审批": tuifei
  "号源提前几天放出来": paiban
  "库存不足会自动补货吗": yaofang-kucun
  "DICOM影像存多久": imaging-storage
  "新版本出问题如何回滚": huidu
  "自费部分的金额怎么算出来": yibao-jiesuan
  "挂号是什么意思": term-0
